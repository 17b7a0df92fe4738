#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "src/io/pending_file.hpp"

namespace plait {

/// Writes VCF, bgzipped VCF or BCF, as the path's ending says. An older file and its index stay until `finish`.
class VcfWriter {
 public:
  VcfWriter(const std::string& path, int threads);
  ~VcfWriter();

  void start(std::string header);

  /// Whole lines of VCF text, in order.
  void write(std::string_view lines);

  /// Closes the file, indexes it if it is compressed, and gives both their names.
  void finish();

 private:
  struct Handles;
  void publish_with_index();

  PendingFile output_;
  std::unique_ptr<Handles> handles_;
  int threads_;
};

}  // namespace plait
