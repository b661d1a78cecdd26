"""The recipe of the ready model: generate, prepare, teach, distil, ship and measure."""
