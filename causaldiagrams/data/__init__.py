"""Models of a sample, and the statistics of their answers.

`fitting` makes a model of a `sample`: its `joint`, its `fitted_network`, or the sample read through a DAG
(`identified`). `estimation` answers a query by its formula, which `formula_estimate` evaluates. In Gauss the
model is a `regression`, made of `moments` and `linear_kernels`. `resampling` draws resamples, on which
`resampled_models` answer the same queries, and `significance` has the tests.
"""
