#pragma once
// What `call`, `recall` and `explain` share: their options, and the way from those to a context for calling.

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpu/cuda_device.hpp"
#include "plait/error.hpp"
#include "src/engine/tile_caller.hpp"
#include "src/options/call_settings.hpp"

namespace plait {

enum class DeviceChoice : u8 { kAuto, kCpu, kGpu };

/// Where BAM files are inflated and their reads counted. kAuto takes a GPU that is in use.
enum class ReaderChoice : u8 { kAuto, kHost, kDevice };

struct CallerOptions : CallSettings {
  std::string reference;
  std::vector<std::string> reads;
  std::vector<std::string> read_indexes;  ///< none, or one for each
  std::vector<std::string> path_lists;    ///< the lists that named some of those two
  std::vector<std::string> regions;
  bool intersect_regions = false;
  std::vector<std::string> excluded;
  int padding = 0;
  std::optional<int> exclusion_padding;  ///< `padding` if there is none
  std::string model;                     ///< a VCF whose header has one; learnt from the reads if empty
  DeviceChoice device = DeviceChoice::kAuto;
  ReaderChoice reader = ReaderChoice::kAuto;
  gpu::GpuOptions card;
  int threads = 0;  ///< 0 for the CPUs that the job is allowed
  std::string command_line;
  std::set<std::string> chosen;  ///< the names of the settings that the user gave

  [[nodiscard]] std::vector<std::string> input_files() const {
    std::vector<std::string> files = reads;
    files.insert(files.end(), read_indexes.begin(), read_indexes.end());
    files.insert(files.end(), path_lists.begin(), path_lists.end());
    files.insert(files.end(), {reference, model, ploidy_regions, alleles, dbsnp});
    return files;
  }

  /// With the regions, which may be files too.
  [[nodiscard]] std::vector<std::string> possible_input_files() const {
    std::vector<std::string> files = input_files();
    for (const auto* more : {&regions, &excluded}) files.insert(files.end(), more->begin(), more->end());
    return files;
  }
};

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
