//! DeepDFA: a probabilistic relaxation of a DFA, trained by gradient descent.
