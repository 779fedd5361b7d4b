uopscope_layer(support)
