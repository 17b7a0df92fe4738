#pragma once
// The way from the options of `call`, `recall` or `explain` to a context for calling.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/engine/call_context.hpp"
#include "src/options/call_options.hpp"

namespace plait {

/// What -L selects and -XL leaves, each with its padding.
RegionSet chosen_regions(const CallerOptions& options, std::span<const Contig> contigs);

class CallSetup {
 public:
  /// Opens and checks the inputs. `check` sees the reads' contigs before any slow work on them.
  explicit CallSetup(CallerOptions options, const HeaderCheck& check = {});

  /// The error for the first file that has reads of which nearly none can be used, if there is one.
  [[nodiscard]] std::optional<Error> unusable_file() const;

  /// Opens the device, and learns or reads the model. The context writes a VCF.
  CallContext prepare();

  /// The fields of a VCF or of a gVCF. Throws if the settings or the samples do not allow the latter.
  [[nodiscard]] VcfStyle style(bool gvcf) const;

  [[nodiscard]] const ReadFiles& reads() const { return reads_; }
  [[nodiscard]] const Reference& reference() const { return reference_; }
  [[nodiscard]] int threads() const { return threads_; }

 private:
  [[nodiscard]] LearntModel find_model() const;
  [[nodiscard]] ReadRules read_rules() const;
  [[nodiscard]] GenotyperSettings genotyper_settings() const;

  CallerOptions options_;
  int threads_;
  std::unique_ptr<Device> device_;
  Reference reference_;
  ReadFiles reads_;
  PloidyMap ploidies_;
  std::vector<ForcedSite> forced_;
  std::optional<KnownVariants> known_;
  std::optional<ErrorModel> model_;
};

}  // namespace plait
