//! DeepDFA as a candle module: the kernel's reference, and the CUDA path.

use candle_core::backprop::GradStore;
use candle_core::{D, DType, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, ops};
use deepdfa_datasets::Traces;
use deepdfa_learner::{Device, LearnError};

use crate::engine::{BETA1, EPSILON, floor_and_scale};
use crate::head::Head;
use crate::{Engine, Objective, Step, Weights};

/// candle walks and drops its graph by recursion, which is as deep as the longest trace.
const STACK_PER_SYMBOL: usize = 64 << 10;
/// Traces up to this length fit the stack that any thread has.
const SHALLOW: usize = if cfg!(debug_assertions) { 16 } else { 160 };

/// The model on candle's tensors and automatic gradients.
pub struct Candle {
    head: Head,
    transitions: Var,
    outputs: Var,
    optimizer: AdamW,
    /// Stays on the device between steps.
    loss: Tensor,
}

/// Traces prepared for [`Candle`], already on its device.
pub struct CandleBatch {
    /// The longest trace comes first, so that unfinished traces are the top rows.
    steps: Vec<Input>,
    start: Tensor,
    /// For each readout, its place among the distributions of all steps, and its rows of outputs.
    places: Tensor,
    rows: Tensor,
    /// If a readout mixes several rows, their weights: readouts by symbols by 1.
    mixtures: Option<Tensor>,
    /// 1 where the row's output was seen, and 1 where anything was.
    labels: Tensor,
    is_labelled: Tensor,
    labelled: usize,
}

/// One step of the traces that are that long.
enum Input {
    /// Each trace's row among all traces' products with all matrices.
    Symbols(Tensor),
    /// Traces by symbols by 1.
    Beliefs(Tensor),
}

impl Candle {
    /// Starts from these weights on a device.
    pub fn new(weights: &Weights, device: Device) -> Result<Self, LearnError> {
        let device = match device {
            Device::Cpu => candle_core::Device::Cpu,
            _ if cfg!(feature = "cuda") => {
                // `new_cuda` gives each thread a stream of its own, so Adam on this thread could
                // overtake the passes in `on_deep_stack`.
                candle_core::Device::new_cuda_with_stream(0)
                    .map_err(|e| LearnError::NoCudaCard(e.into()))?
            }
            _ => return Err(LearnError::CudaNotBuilt),
        };
        Self::on(weights, &device).map_err(LearnError::backend)
    }

    fn on(weights: &Weights, device: &candle_core::Device) -> candle_core::Result<Self> {
        let (symbols, states) = (weights.symbols(), weights.states());
        let transitions = Var::from_slice(
            &weights.values()[..symbols * states * states],
            (symbols, states, states),
            device,
        )?;
        let outputs = Var::from_slice(weights.outputs(), (weights.head.rows(), states), device)?;
        let optimizer = AdamW::new(
            vec![transitions.clone(), outputs.clone()],
            adam(&Step::default()),
        )?;
        Ok(Self {
            head: weights.head,
            transitions,
            outputs,
            optimizer,
            loss: Tensor::zeros((), DType::F32, device)?,
        })
    }

    fn upload(&self, traces: &Traces, members: &[usize]) -> candle_core::Result<CandleBatch> {
        let (device, (symbols, states, _)) = (self.outputs.device(), self.transitions.dims3()?);
        assert_eq!(
            Head::of(traces),
            self.head,
            "the kind differs, or an alphabet has another size"
        );
        let mut order: Vec<_> = (0..members.len()).collect();
        order.sort_by_key(|&slot| std::cmp::Reverse(traces.word(members[slot]).len()));
        let sorted: Vec<_> = order.iter().map(|&slot| members[slot]).collect();

        let input = |position: usize| {
            let active =
                &sorted[..sorted.partition_point(|&member| traces.word(member).len() > position)];
            if traces.has_beliefs() {
                let beliefs = active.iter().filter_map(|&member| traces.beliefs(member));
                let values = beliefs
                    .flat_map(|all| &all[position * symbols..][..symbols])
                    .copied()
                    .collect();
                return Tensor::from_vec(values, (active.len(), symbols, 1), device)
                    .map(Input::Beliefs);
            }
            let row = |(slot, &member)| {
                (slot * symbols) as u32 + u32::from(traces.word(member)[position])
            };
            Tensor::from_iter(active.iter().enumerate().map(row), device).map(Input::Symbols)
        };
        let longest = sorted
            .first()
            .map_or(0, |&member| traces.word(member).len());
        // The distributions after each number of symbols lie one below the other.
        let height = |read| sorted.partition_point(|&member| traces.word(member).len() >= read);
        let tops = (0..=longest).scan(0, |top, read| {
            Some(std::mem::replace(top, *top + height(read)))
        });
        let (tops, mut ranks) = (Vec::from_iter(tops), vec![0; members.len()]);
        (0..)
            .zip(&order)
            .for_each(|(rank, &slot)| ranks[slot] = rank);
        let of_member = |(&member, rank)| {
            self.head
                .readouts(traces, member)
                .map(move |readout| (readout, rank))
        };
        let readouts: Vec<_> = members.iter().zip(ranks).flat_map(of_member).collect();
        let places = readouts
            .iter()
            .map(|(readout, rank)| (tops[readout.symbols_read] + rank) as u32);
        let labels = readouts.iter().map(|(readout, _)| readout.is_seen);
        let mixed = readouts
            .iter()
            .flat_map(|&(readout, rank)| self.head.mixture(traces, sorted[rank], readout));
        let (rows, weights): (Vec<_>, Vec<_>) = mixed.map(|(row, own)| (row as u32, own)).unzip();
        let mixtures = (self.head.mixes_rows(traces))
            .then(|| Tensor::from_vec(weights, (readouts.len(), symbols, 1), device));
        let start = (0..members.len() * states)
            .map(|entry| f32::from(entry % states == 0))
            .collect();
        Ok(CandleBatch {
            steps: (0..longest).map(input).collect::<Result<_, _>>()?,
            start: Tensor::from_vec(start, (members.len(), states), device)?,
            places: Tensor::from_iter(places, device)?,
            rows: Tensor::from_iter(rows, device)?,
            mixtures: mixtures.transpose()?,
            labels: Tensor::from_iter(
                labels.clone().map(|label| f32::from(label == Some(true))),
                device,
            )?,
            is_labelled: Tensor::from_iter(
                labels.clone().map(|label| f32::from(label.is_some())),
                device,
            )?,
            labelled: labels.flatten().count(),
        })
    }

    /// Equations 5 and 6, with one product a step against all matrices side by side.
    fn forward(&self, batch: &CandleBatch, temperature: f32) -> candle_core::Result<Tensor> {
        let (symbols, states, _) = self.transitions.dims3()?;
        let cooled = |logits: &Var| logits.as_tensor() / f64::from(temperature);
        // `softmax_last_dim` has no backward pass.
        let matrices = ops::softmax(&cooled(&self.transitions)?, D::Minus1)?;
        let side_by_side = matrices
            .transpose(0, 1)?
            .reshape((states, symbols * states))?;

        let mut current = batch.start.clone();
        let mut reached = vec![current.clone()];
        for input in &batch.steps {
            let (Input::Symbols(tensor) | Input::Beliefs(tensor)) = input;
            let active = tensor.dim(0)?;
            let products = current.narrow(0, 0, active)?.matmul(&side_by_side)?;
            current = match input {
                Input::Symbols(rows) => products
                    .reshape((active * symbols, states))?
                    .index_select(rows, 0)?,
                Input::Beliefs(beliefs) => products
                    .reshape((active, symbols, states))?
                    .broadcast_mul(beliefs)?
                    .sum(1)?,
            };
            reached.push(current.clone());
        }
        let logits = cooled(&self.outputs)?;
        let outputs = if self.head.is_sigmoid() {
            ops::sigmoid(&logits)?
        } else {
            let grouped = logits.reshape((self.head.groups(), self.head.outputs, states))?;
            ops::softmax(&grouped, 1)?.reshape(logits.shape())?
        };
        let distributions = Tensor::cat(&reached, 0)?.index_select(&batch.places, 0)?;
        let mut rows = outputs.index_select(&batch.rows, 0)?;
        if let Some(weights) = &batch.mixtures {
            let by_symbol = rows.reshape((weights.dim(0)?, symbols, states))?;
            rows = by_symbol.broadcast_mul(weights)?.sum(1)?;
        }
        let acceptance = (distributions * rows)?.sum(1)?;
        // Rounding can pass 1. A plain clamp would leave no gradient there.
        &acceptance + (acceptance.clamp(0f32, 1f32)? - &acceptance)?.detach()
    }

    /// The summed loss, and the gradient of the mean loss.
    fn backward(
        &self,
        batch: &CandleBatch,
        step: &Step,
    ) -> candle_core::Result<(Tensor, GradStore)> {
        on_deep_stack(batch, || {
            let acceptance = self.forward(batch, step.temperature)?;
            let right = ((acceptance * batch.labels.affine(2.0, -1.0)?)?
                + batch.labels.affine(-1.0, 1.0)?)?;
            let losses = match step.objective {
                Objective::CrossEntropy { floor } => {
                    let (floor, scale) = floor_and_scale(floor, self.head.outputs);
                    right.affine(scale.into(), floor.into())?.log()?.neg()?
                }
                Objective::DoubleSoftmax => (right.affine(-2.0, 1.0)?.exp()? + 1.0)?.log()?,
            };
            let total = (losses * &batch.is_labelled)?.sum_all()?;
            let gradients = (&total / batch.labelled.max(1) as f64)?.backward()?;
            Ok((total.detach(), gradients))
        })
    }

    fn download(&self, tensors: [Option<&Tensor>; 2]) -> candle_core::Result<Weights> {
        let mut values = Vec::new();
        for (tensor, shape) in tensors.into_iter().zip([&self.transitions, &self.outputs]) {
            match tensor {
                Some(tensor) => values.extend(tensor.flatten_all()?.to_vec1::<f32>()?),
                // A batch of empty words never touches the transitions.
                None => values.resize(values.len() + shape.elem_count(), 0.0),
            }
        }
        Ok(Weights::from_values(
            self.head,
            self.outputs.dim(1)?,
            values,
        ))
    }

    fn descend(&mut self, batch: &CandleBatch, step: &Step) -> candle_core::Result<()> {
        let (loss, mut gradients) = self.backward(batch, step)?;
        if gradients.get(&self.transitions).is_none() {
            // candle would skip them, where Adam still applies its momentum.
            gradients.insert(&self.transitions, self.transitions.zeros_like()?);
        }
        self.loss = (&self.loss + loss)?;
        self.optimizer.set_params(adam(step));
        self.optimizer.step(&gradients)
    }
}

impl Engine for Candle {
    type Batch = CandleBatch;

    fn batch(&self, traces: &Traces, members: &[usize]) -> Result<CandleBatch, LearnError> {
        self.upload(traces, members).map_err(LearnError::backend)
    }

    fn acceptance(
        &mut self,
        batch: &CandleBatch,
        temperature: f32,
    ) -> Result<Vec<f32>, LearnError> {
        let acceptance = on_deep_stack(batch, || self.forward(batch, temperature)?.to_vec1());
        acceptance.map_err(LearnError::backend)
    }

    fn gradient(&mut self, batch: &CandleBatch, step: &Step) -> Result<(f64, Weights), LearnError> {
        let result = self.backward(batch, step).and_then(|(loss, gradients)| {
            let gradient = self.download([
                gradients.get(&self.transitions),
                gradients.get(&self.outputs),
            ])?;
            Ok((
                f64::from(loss.to_scalar::<f32>()?) / batch.labelled.max(1) as f64,
                gradient,
            ))
        });
        result.map_err(LearnError::backend)
    }

    fn step(&mut self, batch: &CandleBatch, step: &Step) -> Result<(), LearnError> {
        self.descend(batch, step).map_err(LearnError::backend)
    }

    fn take_loss(&mut self) -> Result<f64, LearnError> {
        let zero = self.loss.zeros_like().map_err(LearnError::backend)?;
        let loss = std::mem::replace(&mut self.loss, zero);
        loss.to_scalar::<f32>()
            .map(f64::from)
            .map_err(LearnError::backend)
    }

    fn weights(&self) -> Result<Weights, LearnError> {
        self.download([Some(&self.transitions), Some(&self.outputs)])
            .map_err(LearnError::backend)
    }
}

fn adam(step: &Step) -> ParamsAdamW {
    ParamsAdamW {
        lr: step.learning_rate.into(),
        beta1: BETA1.into(),
        beta2: step.beta2.into(),
        eps: EPSILON.into(),
        weight_decay: step.weight_decay.into(),
    }
}

fn on_deep_stack<T: Send>(
    batch: &CandleBatch,
    work: impl FnOnce() -> candle_core::Result<T> + Send,
) -> candle_core::Result<T> {
    if batch.steps.len() <= SHALLOW {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(batch.steps.len() * STACK_PER_SYMBOL);
        thread
            .spawn_scoped(scope, work)?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
