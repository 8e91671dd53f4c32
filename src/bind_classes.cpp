// Many classes: the most probable class, and count metrics of confusion matrices.

#include "bridge.h"
#include "core/intervals/resampler.h"
#include "core/metrics/class_matrix.h"
#include "core/metrics/class_metrics.h"

namespace {

using hitmiss::ClassMatrix;
using hitmiss::Margins;

// From list(matrices, groups, classes) and the `matrix` and `group` of each set.
std::vector<ClassMatrix> read_matrices(SEXP sets) {
  const auto groups = Rcpp::as<std::size_t>(bridge::element(sets, "groups"));
  const Rcpp::List matrices(bridge::element(sets, "matrices"));
  const std::size_t size = bridge::length(bridge::element(sets, "group"));
  const int* group = bridge::integers(bridge::element(sets, "group"), size);
  const int* index = bridge::integers(bridge::element(sets, "matrix"), size);

  std::vector<ClassMatrix> read(size);
  for (std::size_t at = 0; at < size; ++at) {
    SEXP matrix = matrices.at(index[at] - 1);
    const std::size_t cells = bridge::length(bridge::element(matrix, "truth"));
    const bridge::Range range(bridge::integers(bridge::element(matrix, "starts"), groups + 1),
                              groups, group[at], cells);
    read[at] = {Rcpp::as<std::size_t>(bridge::element(sets, "classes")), range.size,
                bridge::integers(bridge::element(matrix, "truth"), cells) + range.begin,
                bridge::integers(bridge::element(matrix, "predicted"), cells) + range.begin,
                bridge::tally_amounts(bridge::element(matrix, "amounts"), cells).from(range.begin)};
    hitmiss::check_matrix(read[at]);
  }
  return read;
}

// A column for each term by class, then for each term pooled, then for each metric of the whole
// matrix. `margins_of(set, replicate)` gives the matrices; replicates vary fastest, then classes.
template <typename MarginsOf>
SEXP class_values(const std::vector<ClassMatrix>& matrices, SEXP terms, std::size_t times,
                  int threads, MarginsOf margins_of) {
  const std::vector<hitmiss::Metric> metrics = bridge::metrics(terms);
  const std::size_t classes = matrices.at(0).classes;
  const std::size_t jobs = matrices.size() * times;
  const bridge::Columns by_class(metrics.size(), jobs * classes);
  const bridge::Columns pooled(metrics.size(), jobs);
  const bridge::Columns whole(std::vector<const char*>(hitmiss::kMatrixMetricNames.begin(),
                                                       hitmiss::kMatrixMetricNames.end()),
                              jobs);

  const std::size_t grain = hitmiss::items_per_task(jobs, 16 * jobs * (classes + matrices[0].size));
  bridge::workers(threads).run_ranges(
      jobs, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
        for (std::size_t job = begin; job < end; ++job) {
          const std::size_t set = job / times;
          const std::vector<hitmiss::Cells> cells = margins_of(set, job % times).cells();
          const hitmiss::Cells sum = hitmiss::pooled_cells(cells);
          for (std::size_t at = 0; at < metrics.size(); ++at) {
            double* first = by_class.data[at] + set * classes * times + job % times;
            for (std::size_t index = 0; index < classes; ++index)
              first[index * times] = metrics[at].of(cells[index]);
            pooled.data[at][job] = metrics[at].of(sum);
          }
          const auto values = hitmiss::matrix_metrics(cells);
          for (std::size_t at = 0; at < values.size(); ++at) whole.data[at][job] = values[at];
        }
      });
  return Rcpp::Function("c", R_BaseEnv)(by_class.list, pooled.list, whole.list);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
void core_check_matrices(SEXP sets) { read_matrices(sets); }

// [[Rcpp::export(rng = false)]]
SEXP core_class_estimates(SEXP sets, SEXP terms, int threads) {
  const std::vector<ClassMatrix> matrices = read_matrices(sets);
  return class_values(matrices, terms, 1, threads, [&](std::size_t set, std::size_t) {
    return Margins(matrices[set], matrices[set].amounts);
  });
}

// The observed cells of each class against the rest.
// [[Rcpp::export(rng = false)]]
SEXP core_class_cells(SEXP sets) {
  const std::vector<ClassMatrix> matrices = read_matrices(sets);
  const std::size_t classes = matrices.at(0).classes;
  const bridge::CellColumns cells(matrices.size() * classes);
  for (std::size_t set = 0; set < matrices.size(); ++set) {
    const Margins margins(matrices[set], matrices[set].amounts);
    for (std::size_t index = 0; index < classes; ++index)
      cells.set(set * classes + index, margins.observed(index));
  }
  return cells.list();
}

// Posterior draws from a fixed seed: Halton points are too uneven in this many dimensions.
// [[Rcpp::export(rng = false)]]
SEXP core_class_draws(SEXP sets, SEXP terms, int times, int threads) {
  const std::vector<ClassMatrix> matrices = read_matrices(sets);
  std::vector<hitmiss::Sums> totals;
  totals.reserve(matrices.size());
  for (const ClassMatrix& matrix : matrices)
    totals.push_back(Margins(matrix, matrix.amounts).total());
  return class_values(matrices, terms, times, threads, [&](std::size_t set, std::size_t draw) {
    hitmiss::Random random(0, draw);
    return Margins::draw(matrices[set], totals[set], random);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_class_bootstrap(SEXP sets, SEXP terms, SEXP stretch, int threads) {
  const std::vector<ClassMatrix> matrices = read_matrices(sets);
  const hitmiss::Bootstrap bootstrap = bridge::bootstrap(stretch);
  std::vector<hitmiss::Resampler> resamplers;
  resamplers.reserve(matrices.size());
  for (const ClassMatrix& matrix : matrices) {
    resamplers.emplace_back(hitmiss::split_by_class(matrix.truth, matrix.amounts, matrix.size),
                            bootstrap.stratify);
  }
  return class_values(matrices, terms, bootstrap.times, threads,
                      [&](std::size_t set, std::size_t index) {
                        hitmiss::Random random(bootstrap.seed, bootstrap.first + index);
                        hitmiss::Resample resample;
                        resamplers[set].draw(random, resample);
                        return Margins(matrices[set], resample.amounts());
                      });
}

// For each row of some columns of probabilities: list(first, ties, sum).
// [[Rcpp::export(rng = false)]]
SEXP core_most_probable(SEXP probabilities, int threads) {
  const std::size_t rows = bridge::length(VECTOR_ELT(probabilities, 0));
  std::vector<hitmiss::Column> columns;
  for (R_xlen_t at = 0; at < Rf_xlength(probabilities); ++at) {
    columns.push_back(bridge::column(VECTOR_ELT(probabilities, at), rows));
  }
  Rcpp::IntegerVector first = bridge::allocate<INTSXP>(rows);
  Rcpp::IntegerVector ties = bridge::allocate<INTSXP>(rows);
  Rcpp::NumericVector sum = bridge::allocate<REALSXP>(rows);
  hitmiss::find_most_probable(columns, rows, {first.begin(), ties.begin(), sum.begin()},
                              bridge::workers(threads));
  return Rcpp::List::create(Rcpp::Named("first") = first, Rcpp::Named("ties") = ties,
                            Rcpp::Named("sum") = sum);
}
