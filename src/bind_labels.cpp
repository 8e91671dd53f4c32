// Two-valued columns as masks, and checks that read every row.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "bridge.h"
#include "core/base/extent.h"
#include "core/base/mask.h"

namespace {

Rcpp::RawVector new_mask(std::size_t rows) {
  return bridge::allocate<RAWSXP>(hitmiss::mask_words(rows) * sizeof(std::uint64_t));
}

std::uint64_t* words(SEXP mask) { return reinterpret_cast<std::uint64_t*>(RAW(mask)); }

template <typename T>
SEXP split_in_two(const T* values, std::size_t rows, int threads) {
  const T first = values[0];
  const T* second = std::find_if(values, values + rows, [=](T value) { return value != first; });
  const bool constant = second == values + rows;
  const Rcpp::RawVector mask = new_mask(rows);
  if (!hitmiss::mark_equal(values, rows, first, constant ? first : *second, words(mask),
                           bridge::workers(threads))) {
    return R_NilValue;
  }
  Rcpp::NumericVector firsts{1};
  if (!constant) firsts.push_back(static_cast<double>(second - values + 1));
  return Rcpp::List::create(Rcpp::Named("firsts") = firsts, Rcpp::Named("mask") = mask);
}

}  // namespace

// The first row of each value and a mask of the first value, or NULL for more than two values.
// Strings are compared by address, so one label in two encodings counts as two.
// [[Rcpp::export(rng = false)]]
SEXP core_split_in_two(SEXP x, int threads) {
  const std::size_t rows = bridge::length(x);
  if (rows == 0) return R_NilValue;
  if (TYPEOF(x) == STRSXP) return split_in_two(STRING_PTR_RO(x), rows, threads);
  return bridge::column(x, rows).visit(
      [&](const auto* values) { return split_in_two(values, rows, threads); });
}

// [[Rcpp::export(rng = false)]]
SEXP core_mask_equal(SEXP codes, int code, int threads) {
  const std::size_t rows = bridge::length(codes);
  const Rcpp::RawVector mask = new_mask(rows);
  hitmiss::mark_equal(bridge::integers(codes, rows), rows, code, code, words(mask),
                      bridge::workers(threads));
  return mask;
}

// [[Rcpp::export(rng = false)]]
SEXP core_mask_invert(SEXP mask, int rows) {
  const Rcpp::RawVector inverse = new_mask(rows);
  hitmiss::invert_mask(words(mask), rows, words(inverse));
  return inverse;
}

// [[Rcpp::export(rng = false)]]
int core_mask_count(SEXP first, SEXP second, int rows) {
  return static_cast<int>(hitmiss::count_both(words(first), words(second), rows));
}

// `marked` for the marked rows and `other` for the rest.
// [[Rcpp::export(rng = false)]]
SEXP core_mask_codes(SEXP mask, int rows, int marked, int other, int threads = 1) {
  Rcpp::IntegerVector codes = bridge::allocate<INTSXP>(rows);
  const auto write = [=, values = codes.begin(), bits = words(mask)](std::size_t begin,
                                                                     std::size_t end, std::size_t) {
    // Blocks of fixed length, and no shift, suit vector instructions.
    for (; begin + 32 <= end; begin += 32) {
      const auto half = static_cast<std::uint32_t>(bits[begin / 64] >> (begin % 64));
      for (std::size_t bit = 0; bit < 32; ++bit) {
        values[begin + bit] = (half & hitmiss::kSingleBits[bit]) != 0 ? marked : other;
      }
    }
    for (; begin < end; ++begin) values[begin] = hitmiss::mask_bit(bits, begin) ? marked : other;
  };
  bridge::workers(threads).run_ranges(rows, 16 * hitmiss::kRowsPerTask, write);
  return codes;
}

// [[Rcpp::export(rng = false)]]
bool core_has_missing(SEXP x, int threads) {
  const std::size_t rows = bridge::length(x);
  return hitmiss::has_missing(bridge::column(x, rows), rows, NA_INTEGER, bridge::workers(threads));
}

// Sets whether the AVX2 build is used, and gives the old setting. Only tests turn it off.
// [[Rcpp::export(rng = false)]]
bool core_set_wide_vectors(bool wanted) {
  static const bool supported = hitmiss::wide_vectors();
  return std::exchange(hitmiss::wide_vectors(), wanted && supported);
}

// The least and greatest of some numbers, or NA for both if one is missing.
// [[Rcpp::export(rng = false)]]
SEXP core_range(SEXP x, int threads) {
  const std::size_t rows = bridge::length(x);
  const hitmiss::Extent extent =
      hitmiss::find_extent(bridge::column(x, rows), rows, bridge::workers(threads));
  if (extent.has_nan || (TYPEOF(x) != REALSXP && extent.least == NA_INTEGER)) {
    return Rcpp::NumericVector{NA_REAL, NA_REAL};
  }
  return Rcpp::NumericVector{extent.least, extent.greatest};
}
