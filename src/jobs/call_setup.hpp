#pragma once
// What `call` and `explain` share: their options, and the way from those to a context for calling.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/schedule/tile_caller.hpp"

namespace plait {

enum class DeviceChoice : u8 { kAuto, kCpu, kGpu };

struct CallerOptions {
  std::string reference;
  std::vector<std::string> reads;
  std::string model;  ///< a VCF whose header has one; learnt from the reads if empty
  DeviceChoice device = DeviceChoice::kAuto;
  int threads = 0;  ///< 0 for the CPUs that the job is allowed
  int ploidy = 2;
  ModelParts parts;
  std::string command_line;

  [[nodiscard]] std::vector<std::string> input_files() const {
    std::vector<std::string> files = reads;
    files.insert(files.end(), {reference, model});
    return files;
  }
};

class CallSetup {
 public:
  /// Opens the inputs, which is quick.
  explicit CallSetup(CallerOptions options);

  /// Shared contigs must have one length, and the reference must have every wanted contig that has reads.
  void match_contigs(std::span<const Interval> wanted) const;

  /// Opens the device, and learns or reads the model.
  CallContext prepare();

  [[nodiscard]] const ReadFiles& reads() const { return reads_; }
  [[nodiscard]] const Reference& reference() const { return reference_; }
  [[nodiscard]] int threads() const { return threads_; }

 private:
  [[nodiscard]] LearntModel find_model() const;

  CallerOptions options_;
  int threads_;
  ReadFiles reads_;
  Reference reference_;
  std::unique_ptr<Device> device_;
  std::optional<ErrorModel> model_;
};

}  // namespace plait
