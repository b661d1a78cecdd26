"""The Thinc side: windows around mentions, encoders, the wrapped head and its int8 form."""
