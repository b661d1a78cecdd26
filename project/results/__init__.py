"""The result tables: many short runs of the paper's recipe, summed up in metrics/."""
