pipeline: [cse]
