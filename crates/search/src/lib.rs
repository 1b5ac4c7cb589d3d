//! The default learner: DeepDFA starts, repair and choice by description length.
