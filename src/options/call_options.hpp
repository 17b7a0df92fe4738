#pragma once
// The options of `call`, `recall` and `explain` as values.

#include <optional>
#include <set>

#include "gpu/gpu_device.hpp"
#include "src/io/vcf/writer.hpp"
#include "src/options/call_settings.hpp"

namespace plait::options {

enum class DeviceChoice : u8 { kAuto, kCpu, kGpu };

/// Where BAM files are inflated and decoded. kAuto means the GPU, if the run uses one.
enum class ReaderChoice : u8 { kAuto, kHost, kDevice };

/// Where windows are genotyped. kAuto means the GPU, if the run uses one, whenever the host has no core to spare.
enum class GenotyperChoice : u8 { kAuto, kHost, kDevice };

struct CallerOptions : CallSettings {
  std::string reference;
  std::vector<std::string> reads;
  std::vector<std::string> read_indexes;  ///< none, or one for each
  std::vector<std::string> path_lists;    ///< the .list files that were expanded into the two above
  std::vector<std::string> regions;
  bool intersect_regions = false;
  std::vector<std::string> excluded;
  int padding = 0;
  std::optional<int> exclusion_padding;  ///< `padding` if there is none
  std::string model;                     ///< a VCF whose header has one; learnt from the reads if empty
  DeviceChoice device = DeviceChoice::kAuto;
  ReaderChoice reader = ReaderChoice::kAuto;
  GenotyperChoice genotyper_place = GenotyperChoice::kAuto;
  gpu::GpuOptions gpu_options;
  int threads = 0;  ///< 0 for the CPUs that the job is allowed
  std::string command_line;
  std::set<std::string> chosen;  ///< the names of the settings that the user gave

  [[nodiscard]] std::vector<std::string> input_files() const {
    std::vector<std::string> files = reads;
    files.insert(files.end(), read_indexes.begin(), read_indexes.end());
    files.insert(files.end(), path_lists.begin(), path_lists.end());
    files.insert(files.end(), {reference, model, ploidy_regions, pedigree, alleles, dbsnp});
    return files;
  }

  /// Adds the -L and -XL arguments, which may be files too.
  [[nodiscard]] std::vector<std::string> possible_input_files() const {
    std::vector<std::string> files = input_files();
    for (const auto* more : {&regions, &excluded}) files.insert(files.end(), more->begin(), more->end());
    return files;
  }
};

/// An output with an empty path is not written. A run needs a VCF, a gVCF or a callback.
struct CallOptions : CallerOptions {
  std::string output;
  std::string gvcf;
  vcf::Indexing indexing = vcf::Indexing::kCompressed;
  std::string stats;
  std::string qc;  ///< a prefix
  std::string capped_windows;
  std::string bam_output;
  std::string haplotag;
  bool no_bam_index = false;
  int tile_size = 0;  ///< in bases; 0 sizes tiles by their bytes of reads
  int shard = 0;      ///< from 0
  int shards = 1;
  bool is_shard = false;  ///< --shard was given, if only as 1/1
  bool model_only = false;
};

}  // namespace plait::options
