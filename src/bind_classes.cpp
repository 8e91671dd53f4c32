// Many classes: the most probable class, and count metrics of confusion matrices.

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "bridge.h"
#include "core/intervals/resampler.h"
#include "core/metrics/class_matrix.h"
#include "core/metrics/class_metrics.h"

namespace {

using hitmiss::ClassMatrix;
using hitmiss::Margins;

// How one replicate of a set's matrix is made. The last argument is a thread's own space.
using MarginsOf =
    std::function<Margins(std::size_t set, std::size_t replicate, hitmiss::Resample&)>;

struct Source {
  const std::vector<ClassMatrix>& matrices;
  hitmiss::Design design;
  hitmiss::Bootstrap batch;

  std::vector<Margins> margins() const {
    std::vector<Margins> all;
    all.reserve(matrices.size());
    for (const ClassMatrix& matrix : matrices) all.emplace_back(matrix, matrix.sums);
    return all;
  }

  MarginsOf observed() const {
    return [this](std::size_t set, std::size_t, hitmiss::Resample&) {
      return Margins(matrices[set], matrices[set].sums);
    };
  }

  MarginsOf nudged() const {
    return [all = margins()](std::size_t set, std::size_t index, hitmiss::Resample&) {
      return all[set].nudged(index);
    };
  }

  // From a fixed seed: Halton points are too uneven in this many dimensions.
  MarginsOf drawn() const {
    return [this, all = margins()](std::size_t set, std::size_t draw, hitmiss::Resample&) {
      hitmiss::Random random(batch.seed, draw);
      return Margins::draw(matrices[set], all[set].total(), random);
    };
  }

  MarginsOf resampled() const {
    std::vector<hitmiss::Resampler> resamplers;
    resamplers.reserve(matrices.size());
    for (const ClassMatrix& matrix : matrices)
      resamplers.emplace_back(matrix, design, batch.stratify);
    return [this, resamplers = std::move(resamplers)](std::size_t set, std::size_t number,
                                                      hitmiss::Resample& resample) {
      resamplers[set].draw(batch.seed, number, resample);
      return Margins(matrices[set], resample.sums());
    };
  }
};

}  // namespace

// [[Rcpp::export(rng = false)]]
void core_check_matrices(SEXP sets) { bridge::matrices(sets); }

// For a batch of replicates, list(class, micro, whole): a column for each of `terms` by class, for
// each of them pooled, and for each metric in `whole_names`. Replicates vary fastest, then classes.
// [[Rcpp::export(rng = false)]]
SEXP core_class_values(SEXP sets, SEXP terms, const std::vector<std::string>& whole_names,
                       SEXP batch_list, int threads) {
  static const std::map<std::string, MarginsOf (Source::*)() const> ways{
      {"observed", &Source::observed},
      {"nudges", &Source::nudged},
      {"posterior", &Source::drawn},
      {"bootstrap", &Source::resampled}};
  const std::vector<ClassMatrix> matrices = bridge::matrices(sets);
  const hitmiss::Bootstrap batch = bridge::bootstrap(batch_list);
  const Source source{matrices, bridge::design(bridge::element(sets, "design")), batch};
  const MarginsOf margins_of =
      (source.*ways.at(Rcpp::as<std::string>(bridge::element(batch_list, "source"))))();
  const std::vector<hitmiss::Metric> metrics = bridge::metrics(terms);
  std::vector<hitmiss::MatrixMetric> of_matrix(whole_names.size());
  std::transform(whole_names.begin(), whole_names.end(), of_matrix.begin(),
                 hitmiss::find_matrix_metric);

  const std::size_t classes = matrices.at(0).classes;
  const std::size_t times = batch.times;
  const std::size_t jobs = matrices.size() * times;
  const bridge::Columns by_class(metrics.size(), jobs * classes);
  const bridge::Columns pooled(metrics.size(), jobs);
  const bridge::Columns whole(of_matrix.size(), jobs);
  const std::size_t rows = 16 * jobs * (classes + matrices[0].size);
  std::vector<hitmiss::Resample> space(threads);
  bridge::workers(threads).for_each(jobs, rows, [&](std::size_t number, std::size_t worker) {
    const auto [set, replicate] = batch.job(number, matrices.size(), source.design);
    const std::size_t job = set * times + replicate;
    const std::vector<hitmiss::Cells> cells =
        margins_of(set, batch.first + replicate, space[worker]).cells();
    const hitmiss::Cells sum = hitmiss::pooled_cells(cells);
    for (std::size_t at = 0; at < metrics.size(); ++at) {
      double* first = by_class.data[at] + set * classes * times + replicate;
      for (std::size_t index = 0; index < classes; ++index) {
        first[index * times] = metrics[at].of(cells[index]);
      }
      pooled.data[at][job] = metrics[at].of(sum);
    }
    for (std::size_t at = 0; at < of_matrix.size(); ++at)
      whole.data[at][job] = of_matrix[at](cells);
  });
  return Rcpp::List::create(Rcpp::Named("class") = by_class.list,
                            Rcpp::Named("micro") = pooled.list, Rcpp::Named("whole") = whole.list);
}

// The observed cells of each class against the rest.
// [[Rcpp::export(rng = false)]]
SEXP core_class_cells(SEXP sets) {
  const std::vector<ClassMatrix> matrices = bridge::matrices(sets);
  const std::size_t classes = matrices.at(0).classes;
  const bridge::CellColumns cells(matrices.size() * classes);
  for (std::size_t set = 0; set < matrices.size(); ++set) {
    const Margins margins(matrices[set], matrices[set].sums);
    for (std::size_t index = 0; index < classes; ++index)
      cells.set(set * classes + index, margins.observed(index));
  }
  return cells.list();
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
