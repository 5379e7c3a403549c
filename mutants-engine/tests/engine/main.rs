mod execution;
mod filters;
mod limits;
mod operators;
mod support;
mod survey;
mod weaving;
