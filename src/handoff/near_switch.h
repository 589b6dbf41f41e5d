// Changes the terms of a pool's near cache. A write that began under the old ones may go unwatched, so the
// cache keeps nothing until all of those have ended.
#pragma once

#include <utility>

#include "routing/near_terms.h"

namespace mcring {

class NearSwitch {
 public:
  // `serial` is that of the first topology that will have them.
  void follow(const std::optional<NearCacheConfig>& wanted, std::size_t workers, std::uint64_t serial) {
    if (terms_ ? wanted == terms_->config : !wanted) return;
    if (!stamps_) stamps_ = std::make_shared<WriteStamps>();
    terms_ = wanted ? std::make_shared<const NearTerms>(*wanted, workers, stamps_) : nullptr;
    if (!std::exchange(shut_until_, serial)) stamps_->begin_write(WriteStamps::all_keys);
  }

  // Of all workers.
  void on_oldest_topology(std::uint64_t serial) {
    if (!shut_until_ || serial < *shut_until_) return;
    shut_until_.reset();
    stamps_->end_write(WriteStamps::all_keys);
  }

  [[nodiscard]] const std::shared_ptr<const NearTerms>& terms() const { return terms_; }

 private:
  std::shared_ptr<const NearTerms> terms_;
  std::shared_ptr<WriteStamps> stamps_;
  std::optional<std::uint64_t> shut_until_;
};

}  // namespace mcring
