#pragma once
// Turns the options of `call`, `recall` or `explain` into a CallContext.

#include <memory>
#include <optional>
#include <vector>

#include "src/io/regions/intervals.hpp"
#include "src/learning/findings.hpp"
#include "src/options/call_options.hpp"
#include "src/options/pedigree_file.hpp"
#include "src/tiles/call_context.hpp"

namespace plait::engine {

using tiles::CallContext;

/// The -L regions minus the -XL regions, each with its padding. `source` says where the contigs are from, for messages.
/// `each_target` sees the intervals of -L before they are merged.
RegionSet chosen_regions(const options::CallerOptions& options, std::span<const Contig> contigs,
                         const std::string& source = "the reads' header", const regions::RowVisitor& each_target = {});

/// The fields that the settings give a VCF of so many samples.
output::VcfStyle style_of(const options::CallSettings& settings, int samples);

class CallSetup {
 public:
  /// Opens and checks the inputs. `check` sees the reads' contigs before any slow work on them.
  explicit CallSetup(options::CallerOptions options, const alignments::HeaderCheck& check = {});

  /// See load::find_unusable_file.
  [[nodiscard]] std::optional<Error> unusable_file() const;

  /// Opens the device, and learns or reads the model. The context writes a VCF.
  CallContext prepare();

  /// The fields of a VCF or of a gVCF. Throws for a gVCF of several samples.
  [[nodiscard]] output::VcfStyle style(bool gvcf) const;

  [[nodiscard]] const alignments::ReadFiles& reads() const { return reads_; }
  [[nodiscard]] const fasta::Reference& reference() const { return reference_; }
  [[nodiscard]] int threads() const { return threads_; }
  /// By sample, after `prepare`.
  [[nodiscard]] std::span<const std::vector<learning::Finding>> findings() const { return findings_; }

 private:
  alignments::ReadFiles open_reads(const alignments::HeaderCheck& check);
  [[nodiscard]] model::LearntModel find_model() const;
  /// Applies --sex auto, and logs what the checks of the samples found.
  void use_checks(const model::LearntModel& model);
  [[nodiscard]] reads::ReadRules read_rules() const;

  options::CallerOptions options_;
  int threads_;
  std::unique_ptr<device::Device> device_;
  fasta::Reference reference_;
  alignments::ReadFiles reads_;
  options::Pedigree pedigree_;
  model::PloidyMap ploidies_;
  cohort::Cohort cohort_;
  int circle_;
  std::vector<records::ForcedSite> forced_;
  std::optional<vcf::KnownVariants> known_;
  std::optional<model::ErrorModel> model_;
  std::vector<std::vector<learning::Finding>> findings_;
};

}  // namespace plait::engine
