# Fails on any finding of R CMD check, but for notes that come from the machine.
# Usage: Rscript scripts/check-notes.R 00check.log

findings <- tools::check_packages_in_dir_details(logs = commandArgs(trailingOnly = TRUE))
findings <- findings[findings$Status %in% c("NOTE", "WARNING", "ERROR"), ]
print(findings)
quit(status = as.integer(nrow(findings) > 0))
