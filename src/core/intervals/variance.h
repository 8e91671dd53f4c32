#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <vector>

#include "core/tally/ledger.h"

// Turns the influence of each case on an estimate into that estimate's variance, for any design.
namespace hitmiss {

struct Spread {
  double variance = kUndefined;  // For an interval: it allows for few cases or clusters.
  double freedom = kUndefined;   // Its degrees of freedom.
  double plain = kUndefined;     // The square of the first-order standard error.
  // As `Tails` has them: how fast the variance grows, and the unseen case below and above.
  double growth = 0;
  std::array<double, 2> unseen{};
  // The rest is for a design. The effects are the variance over that of independent cases, for
  // the first class added and for the others. Where the cases show none, they take each cluster
  // to be as good as one case.
  std::array<double, 2> effect{kUndefined, kUndefined};
  double clusters = kUndefined;
  double evenly = kUndefined;  // How many equal clusters the smallest class is worth.
};

// How a sum of influences is read.
struct Convention {
  bool fixed_classes = false;  // The class sizes are not random.
  bool by_class = false;       // As DeLong and Obuchowski do, correct the plain variance by class.
  bool curved = false;         // The estimate is not a mean over each class.
  bool free_total = false;     // The estimate grows with the total weight, which is random.
};

// How the influences of a row's cases lie about their mean: the sums of each squared weight times
// its gap, and times its squared gap.
struct Scatter {
  double gap = 0;
  double square = 0;

  // What that adds to the squares about a centre that is `offset` below the mean.
  double about(double offset) const { return square + 2 * offset * gap; }
};

// Some rows, with the influence of a unit of weight in each.
struct Influences {
  RowSums sums;
  const int* cluster;
  const double* influence;
  std::size_t size;
  const Scatter* scatter = nullptr;  // Null if the cases of a row have one influence.
};

// How the influences of some cases of one class lie about their mean. Those of consecutive runs of
// cases add up, so no influence need be kept.
struct Dispersion {
  double weight = 0;
  double square = 0;
  double mean = 0;
  double by_square = 0;  // The squared gaps, times the squared weights.
  double drift = 0;      // The gaps, times the squared weights.

  Dispersion() = default;
  // Of the first `size` rows, which are at most a block, and have these `weights`.
  Dispersion(const RowSums& sums, const double* weights, const double* influence, std::size_t size);

  void add(const Dispersion& other);

  // As if each influence had `shift` added, and were then multiplied by `factor`.
  Dispersion moved(double shift, double factor = 1) const;
};

Dispersion dispersion_of(const Influences& run);

// Adds up one estimate's influences, a class of a group at a time. It can be used again after
// `take()`, at no cost in the size of the design.
class Gather {
 public:
  Gather(const Design& design, Convention convention) : design_(design), convention_(convention) {}

  // A class may come in several runs of rows.
  void add_class(std::initializer_list<Influences> runs);

  // For independent cases, which need no more than this.
  void add_class(const Dispersion& dispersion);

  // Every class of a ledger or, unless `positive_class` is 0, that one and the rest.
  void add(const Ledger& ledger, const double* influence, int positive_class,
           const Scatter* scatter = nullptr);

  Spread take();

 private:
  // Satterthwaite's sum of variances.
  struct Parts {
    double variance = 0;
    double unsteadiness = 0;

    void add(double part, double freedom);
  };

  // Of the class being added. Every row reaches for one, so they are small enough to stay cached.
  struct ClassInCluster {
    double influence = 0;
    double weight = 0;
  };

  struct Cluster {
    double weight = 0;
    double plain = 0;
    double adjusted = 0;
    double between = 0;  // From the classes' sizes; not in `adjusted` until the end.
    double cases = 0;    // These two are kept where cases are what was sampled.
    double squares = 0;
  };

  struct Totals {
    Parts cases;
    Parts clusters;
    double between = 0;
    double independent = 0;
    double by_class = 0;     // What `Convention::by_class` adds for cases...
    double own_squares = 0;  // ...and for clusters, the classes' own sums of squares,
    double own_plain = 0;    // each with its own correction.
    double weight = 0;
    double most_freedom = 0;
    double evenly = kInfinity;
    std::vector<double> within;  // Of each class, for independent cases.
    std::vector<double> crowding;
    bool is_widened = false;  // The influences already allow for the mean being estimated.
    double hidden = 0;        // The variance within classes that lie in one cluster.
  };

  void add_cases(const Influences& run, double mean);
  void add_clusters(std::initializer_list<Influences> runs, const Dispersion& whole);
  template <typename Body>
  void for_each_stratum(Body body) const;
  void take_tails(Spread& spread) const;
  double over_strata(double Cluster::*field) const;
  double adjust(double influence, double share) const;
  double typical_share() const;
  void take_clusters(Spread& spread);
  void take_design(Spread& spread);

  Design design_;
  Convention convention_;
  Totals totals_;
  std::vector<Cluster> clusters_;
  std::vector<ClassInCluster> of_class_;
  std::vector<std::size_t> in_class_;
  std::vector<std::size_t> in_estimate_;
};

}  // namespace hitmiss
