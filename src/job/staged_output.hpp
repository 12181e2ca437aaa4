#pragma once

#include <memory>

#include "io/location.hpp"

namespace millrace::detail {

/// An output folder that appears whole or not at all. Parts are written to a hidden sibling, which
/// is removed unless commit() renames it.
class StagedOutput {
 public:
  /// Throws Error if the target exists.
  explicit StagedOutput(Location target);

  [[nodiscard]] Location staging() const { return target_.with_path(staging_->path()); }
  void commit();

 private:
  void refuse_existing() const;

  Location target_;
  std::unique_ptr<ScratchFolder> staging_;
};

}  // namespace millrace::detail
