pipeline: []
