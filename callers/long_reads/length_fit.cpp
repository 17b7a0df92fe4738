#include "callers/long_reads/length_fit.hpp"

#include <boost/container/static_vector.hpp>

#include "callers/learn/repeat_rates.hpp"

namespace plait::long_reads {
namespace {

using learn::RepeatLengths;

/// An error of more units counts as one of this many.
constexpr int kMostUnits = 5;

/// Expected numbers of reads at one repeat.
struct Errors {
  double longer = 0;
  double shorter = 0;
  double units = 0;  ///< the sum of the errors' sizes

  void add(int change, double reads) {
    if (change != 0) (change > 0 ? longer : shorter) += reads;
    units += std::min(std::abs(change), kMostUnits) * reads;
  }
};

/// A read gains or loses a geometrically distributed number of units.
class LengthErrors {
 public:
  explicit LengthErrors(const model::LibraryModel& library) {
    learn::each_class([&](int period, int copies) {
      const u8 extension = library.gaps.extension[period - 1];
      const auto rate = [&](const model::ByRepeat<u8>& table) {
        const double odds = model::stutter_rate(period, copies, table.at(period, copies), extension);
        return odds / (1 + odds);
      };
      longer_.set_default(period, copies, rate(library.gaps.insertion));
      shorter_.set_default(period, copies, rate(library.gaps.deletion));
      further_[period > 1 ? 1 : 0].set_default(
          period, copies,
          probability_of(period > 1 ? period * extension : library.long_reads.homopolymer_extension[copies]));
    });
  }

  [[nodiscard]] double probability(const RepeatLengths& repeat, int change) const {
    if (change == 0) return right(repeat.period, repeat.copies);
    const double further = further_of(repeat.period, repeat.copies);
    double probability = (change > 0 ? longer_ : shorter_).at(repeat.period, repeat.copies) * (1 - further);
    for (int unit = 1; unit < std::min(std::abs(change), kMostUnits); ++unit) probability *= further;
    return probability;
  }

  void count(const RepeatLengths& repeat, const Errors& errors, int reads, double repeats) {
    longer_.count(repeat, repeats * errors.longer, repeats * reads);
    shorter_.count(repeat, repeats * errors.shorter, repeats * reads);
    further_[repeat.period > 1 ? 1 : 0].count(repeat, repeats * (errors.units - errors.longer - errors.shorter),
                                              repeats * errors.units);
  }

  void update() {
    /// The reads of one repeat have dozens of errors, at a rate that is its own and not that of its class.
    constexpr double kPseudoErrors = 20;
    for (learn::Rates* rates : {&longer_, &shorter_, further_.data(), &further_[1]}) rates->update(kPseudoErrors);
  }

  /// Where errors are common, the pair-HMM opens several gaps in one repeat. Its opening is then the odds of an error
  /// against none, and its extension needs to give only some of the longer errors.
  void write(model::LibraryModel& library) const {
    /// A unit of two bases or more has one extension for all lengths: that of a repeat of this many units.
    constexpr int kTypicalCopies = 10;
    model::GapTables& gaps = library.gaps;
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      gaps.extension[period - 1] = learn::phred_within(std::pow(further_of(period, kTypicalCopies), 1.0 / period),
                                                       model::kLowestGapExtension, model::kDefaultGapExtension);
    }
    learn::each_class([&](int period, int copies) {
      double scale = 1 / right(period, copies) / model::stutter_rate(period, copies, 0, gaps.extension[period - 1]);
      if (period == 1) {
        const double further = further_of(1, copies);
        const double second_gap = ((1 / right(1, copies)) - 1) * (1 - further) / 4;
        const double extension = std::max(further / 2, further - second_gap);
        library.long_reads.homopolymer_extension[copies] =
            learn::phred_within(extension, model::kLongReadPhreds.begin, model::kLongReadPhreds.end - 1);
        scale *= (1 - further) / (1 - extension);
      }
      const auto opening = [&](const learn::Rates& rates) {
        return learn::phred_within(scale * rates.at(period, copies), model::kLowestGapOpen, model::kDefaultGapOpen);
      };
      gaps.insertion.at(period, copies) = opening(longer_);
      gaps.deletion.at(period, copies) = opening(shorter_);
    });
  }

 private:
  [[nodiscard]] double right(int period, int copies) const {
    constexpr double kLeast = 0.2;
    return std::max(kLeast, 1 - longer_.at(period, copies) - shorter_.at(period, copies));
  }
  [[nodiscard]] double further_of(int period, int copies) const {
    return further_[period > 1 ? 1 : 0].at(period, copies);
  }

  learn::Rates longer_;
  learn::Rates shorter_;
  /// The probability that an error has one more unit, in homopolymers and in other repeats.
  std::array<learn::Rates, 2> further_;
};

struct Genotype {
  int first;  ///< in units gained
  int second;
  double log_weight;
};

/// Those of the reference's length and the commonest ones. `one_allele` is the prior of a heterozygous indel of a unit.
auto weigh_genotypes(const RepeatLengths& repeat, int reads, const LengthErrors& errors, double one_allele) {
  constexpr std::size_t kMostAlleles = 4;
  /// A repeat has its own rates, so no depth tells more than this many independent reads.
  constexpr double kMostIndependentReads = 30;
  /// With under one wrong read in this many, a repeat is taken as the reference.
  constexpr int kReadsPerError = 8;
  boost::container::static_vector<int, kMostAlleles> alleles = {0};
  const bool is_plain = repeat.reads[0].first == 0 && (reads - repeat.reads[0].second) * kReadsPerError < reads;
  for (const auto& [units, count] : repeat.reads) {
    if (!is_plain && units != 0 && alleles.size() < kMostAlleles) alleles.push_back(units);
  }
  const auto prior_of = [&](int units) { return units == 0 ? 1 : one_allele / std::abs(units); };
  boost::container::static_vector<Genotype, kMostAlleles * kMostAlleles> genotypes;
  for (std::size_t second = 0; second < alleles.size(); ++second) {
    for (std::size_t first = 0; first <= second; ++first) {
      const int a = alleles[first];
      const int b = alleles[second];
      double log_likelihood = 0;
      for (const auto& [units, count] : repeat.reads)
        log_likelihood +=
            is_plain ? 0
                     : count * std::log(errors.probability(repeat, units - a) + errors.probability(repeat, units - b));
      const double prior = a == b && a != 0 ? prior_of(a) / 2 : prior_of(a) * prior_of(b);
      genotypes.push_back({a, b, std::log(prior) + (log_likelihood / (1 + (reads / kMostIndependentReads)))});
    }
  }
  return genotypes;
}

/// Returns the posterior that the repeat has a variant.
double count_repeat(const RepeatLengths& repeat, double repeats, double one_allele, LengthErrors& library) {
  int reads = 0;
  for (const auto& [units, count] : repeat.reads) reads += count;
  const auto genotypes = weigh_genotypes(repeat, reads, library, one_allele);
  const double best = std::ranges::max(genotypes, {}, &Genotype::log_weight).log_weight;
  double total = 0;
  for (const Genotype& genotype : genotypes) total += std::exp(genotype.log_weight - best);
  Errors errors;
  for (const auto& [first, second, log_weight] : genotypes) {
    const double posterior = std::exp(log_weight - best) / total;
    for (const auto& [units, count] : repeat.reads) {
      const double on_first = library.probability(repeat, units - first);
      const double share = on_first / (on_first + library.probability(repeat, units - second));
      errors.add(units - first, posterior * count * share);
      errors.add(units - second, posterior * count * (1 - share));
    }
  }
  library.count(repeat, errors, reads, repeats);
  return 1 - (std::exp(genotypes[0].log_weight - best) / total);
}

}  // namespace

void fit_lengths(const learn::LengthCensus& census, model::LearntModel& model) {
  constexpr int kRounds = 8;
  if (census.empty()) return;
  std::map<int, LengthErrors> libraries;
  for (int library = 0; library < size_of(model.libraries); ++library) {
    if (model.libraries[library].long_reads.are_long()) libraries.try_emplace(library, model.libraries[library]);
  }
  const bool fits_priors = libraries.size() == model.libraries.size();
  learn::Rates variant_rate;
  learn::each_class([&](int period, int copies) {
    variant_rate.set_default(period, copies,
                             probability_of(model.indel_priors.at(period, copies)) / learn::kOneAlleleFraction);
  });
  for (int round = 0; round < kRounds; ++round) {
    for (const auto& [repeat, count] : census) {
      const auto repeats = static_cast<double>(count);
      const double varies =
          count_repeat(repeat, repeats, variant_rate.at(repeat.period, repeat.copies) * learn::kOneAlleleFraction,
                       libraries.at(repeat.library));
      // There is one homozygous variant for every two heterozygous ones, hence 1.5 trials.
      variant_rate.count(repeat, repeats * varies, repeats * 1.5);
    }
    for (auto& [library, errors] : libraries) errors.update();
    if (fits_priors) variant_rate.update();
  }
  for (const auto& [library, errors] : libraries) errors.write(model.libraries[library]);
  learn::each_class([&](int period, int copies) {
    if (fits_priors)
      model.indel_priors.at(period, copies) =
          learn::phred_within(variant_rate.at(period, copies) * learn::kOneAlleleFraction, model::kLowestIndelPrior,
                              model::kDefaultIndelPrior);
  });
}

}  // namespace plait::long_reads
