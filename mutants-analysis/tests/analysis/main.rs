mod cover;
mod estimate;
mod matrix;
mod pairs;
