# Fails on any finding of R CMD check, but for notes that come from the machine.
# Usage: Rscript scripts/check-notes.R 00check.log

findings <- tools::check_packages_in_dir_details(logs = commandArgs(trailingOnly = TRUE))
findings <- findings[findings$Status %in% c("NOTE", "WARNING", "ERROR"), ]
is_absent_suggestion <- findings$Check == "package dependencies" & findings$Status == "NOTE" &
  grepl("^Packages? suggested but not available for checking:[^:]*$", findings$Output)
findings <- findings[!is_absent_suggestion, ]
print(findings)
quit(status = as.integer(nrow(findings) > 0))
