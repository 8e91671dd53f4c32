name: Classifier evaluation
description: A full report on one or more classifiers, from a file of their scores.
create_dir: false
