// A curve's key columns repeat a few values over millions of rows.

#include <algorithm>
#include <numeric>

#include "bridge.h"

// After R's own types, which it needs.
#include <R_ext/Altrep.h>

namespace {

// R takes longer to fill a character vector than the core takes to make the curve, so this one is
// filled only if something asks for its memory. Its first slot holds list(values, each run's end).
R_altrep_class_t repeated_strings;

SEXP run_values(SEXP x) { return VECTOR_ELT(R_altrep_data1(x), 0); }
const double* run_ends(SEXP x) { return REAL_RO(VECTOR_ELT(R_altrep_data1(x), 1)); }

R_xlen_t repeated_length(SEXP x) {
  return static_cast<R_xlen_t>(run_ends(x)[Rf_xlength(run_values(x)) - 1]);
}

SEXP filled(SEXP x) {
  if (R_altrep_data2(x) == R_NilValue) {
    SEXP strings = PROTECT(Rf_allocVector(STRSXP, repeated_length(x)));
    for (R_xlen_t run = 0, at = 0; run < Rf_xlength(run_values(x)); ++run) {
      SEXP value = STRING_ELT(run_values(x), run);
      for (const auto end = static_cast<R_xlen_t>(run_ends(x)[run]); at < end; ++at)
        SET_STRING_ELT(strings, at, value);
    }
    R_set_altrep_data2(x, strings);
    UNPROTECT(1);
  }
  return R_altrep_data2(x);
}

SEXP repeated_element(SEXP x, R_xlen_t at) {
  if (R_altrep_data2(x) != R_NilValue) return STRING_ELT(R_altrep_data2(x), at);
  const double* ends = run_ends(x);
  const double* run =
      std::upper_bound(ends, ends + Rf_xlength(run_values(x)), static_cast<double>(at));
  return STRING_ELT(run_values(x), run - ends);
}

}  // namespace

// [[Rcpp::init]]
void register_repeated_strings(DllInfo* dll) {
  repeated_strings = R_make_altstring_class("repeated_strings", "hitmiss", dll);
  R_set_altrep_Length_method(repeated_strings, repeated_length);
  R_set_altstring_Elt_method(repeated_strings, repeated_element);
  R_set_altstring_Set_elt_method(repeated_strings, [](SEXP x, R_xlen_t at, SEXP value) {
    PROTECT(value);
    SET_STRING_ELT(filled(x), at, value);
    UNPROTECT(1);
  });
  R_set_altvec_Dataptr_method(repeated_strings, [](SEXP x, Rboolean) -> void* {
    return const_cast<SEXP*>(STRING_PTR_RO(filled(x)));
  });
}

// rep(values, sizes) for at least one plain string or double.
// [[Rcpp::export(rng = false)]]
SEXP core_repeat(SEXP values, const std::vector<double>& sizes) {
  Rcpp::NumericVector ends(sizes.size());
  std::partial_sum(sizes.begin(), sizes.end(), ends.begin());
  if (TYPEOF(values) == STRSXP) {
    return R_new_altrep(repeated_strings, Rcpp::List::create(values, ends), R_NilValue);
  }
  const double* value = bridge::reals(values, sizes.size());
  Rcpp::NumericVector repeated =
      bridge::allocate<REALSXP>(static_cast<std::size_t>(*(ends.end() - 1)));
  double* next = repeated.begin();
  for (std::size_t run = 0; run < sizes.size(); ++run)
    next = std::fill_n(next, static_cast<std::size_t>(sizes[run]), value[run]);
  return repeated;
}
