name: Diagnostic accuracy study
description: What STARD asks of a test's accuracy, with a flow diagram and methods.
create_dir: false
