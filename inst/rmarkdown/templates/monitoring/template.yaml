name: Score monitoring
description: What has changed in a score in use, then gains, grades, a challenger, segments and drift.
create_dir: false
