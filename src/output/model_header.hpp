#pragma once
// The learnt model as lines of a VCF header. docs/model.md gives the format; every later release must read it.

#include <span>
#include <string>

#include "callers/model/learnt_model.hpp"

namespace plait::output {

std::string model_header_lines(const model::LearntModel& model);

/// Those of its lines that a model of version 1 lacks.
std::string profile_header_lines(const model::LearntModel& model);

bool has_model(std::span<const std::string> header);

/// The model in the header of a VCF or BCF file that plait wrote, for `libraries`. One that the file lacks gets the
/// values of its sample's first library there, or else of the file's only sample, with a warning. Profiles that it
/// lacks are marked as missing.
model::LearntModel read_model(const std::string& path, std::span<const LibraryName> libraries);

}  // namespace plait::output
