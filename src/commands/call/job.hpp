#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/engine/call_setup.hpp"
#include "src/io/vcf/writer.hpp"
#include "src/output/run_report.hpp"

namespace plait {

/// Outputs are left out if their path is empty. There is a VCF, a gVCF or a callback.
struct CallOptions : CallerOptions {
  std::string output;
  std::string gvcf;
  Indexing indexing = Indexing::kCompressed;
  std::string stats;
  std::string capped_windows;
  std::string bam_output;
  bool no_bam_index = false;
  int tile_size = 0;  ///< in bases; 0 to go by the index
  int shard = 0;      ///< from 0
  int shards = 1;
  bool model_only = false;
};

/// Gets whole lines of the VCF, in order.
using LineCallback = std::function<void(std::string_view)>;

/// `plait call`, from paths to finished files.
RunReport run_call(const CallOptions& options, const LineCallback& on_lines = {});

}  // namespace plait
