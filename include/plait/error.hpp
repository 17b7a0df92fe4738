#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace plait {

/// Whose problem an error is. The value is the program's exit status.
enum class Fault : std::uint8_t {
  kUsage = 2,       ///< the command line or the options
  kInput = 3,       ///< a file that was read
  kResource = 4,    ///< the disk, the memory or a file that was written
  kDevice = 5,      ///< the GPU or its driver
  kInaccurate = 6,  ///< calls that were compared with a truth set, and fell short of what was asked
};

/// The one exception that plait throws. `what()` reads "subject: cause. Remedy."
class [[gnu::visibility("default")]] Error : public std::runtime_error {
 public:
  /// `subject` names the file, region or device; `cause` and `remedy` have no final full stop.
  Error(Fault fault, const std::string& subject, const std::string& cause, const std::string& remedy)
      : std::runtime_error(subject + ": " + cause + ". " + remedy + "."), fault_(fault) {}

  [[nodiscard]] Fault fault() const noexcept { return fault_; }

 private:
  Fault fault_;
};

}  // namespace plait
