"""The model of the ventral pathway in Wersing et al. (2007), which needs no pretrained network."""
