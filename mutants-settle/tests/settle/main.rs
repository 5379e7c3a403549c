mod hazards;
mod proofs;
mod support;
