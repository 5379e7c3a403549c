mod execution;
mod filters;
mod limits;
mod macros;
mod operators;
mod support;
mod survey;
mod weaving;
