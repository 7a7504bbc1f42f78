// Links that lose data or put off their work, and the checks that must notice.

#include "measure/link.hpp"

#include <cstring>
#include <thread>
#include <utility>

#include "support/catch.hpp"

namespace clsweep {
namespace {

enum class LinkFlaw { none, short_upload, short_download, deferred_upload };

constexpr Seconds deferred_delay{0.05};

class FlawedLink final : public Link {
 public:
  explicit FlawedLink(LinkFlaw flaw) : flaw_(flaw) {}

  void with_host_words(const std::function<void(std::span<std::uint32_t>)>& visit) override { visit(host_); }

  void move(Direction direction, Bytes size) override {
    moved_from_blank_pages = moved_from_blank_pages || (host_.back() == 0 && host_.front() == 0);
    const bool upload = direction == Direction::upload;
    const std::size_t lost = flaw_ == (upload ? LinkFlaw::short_upload : LinkFlaw::short_download) ? 4 : 0;
    std::memcpy((upload ? device_ : host_).data(), (upload ? host_ : device_).data(), size.value - lost);
    pending_ = upload && flaw_ == LinkFlaw::deferred_upload;
  }

  void use_on_device() override {
    if (std::exchange(pending_, false))
      std::this_thread::sleep_for(deferred_delay);
  }

  void fill_on_device(Bytes size, Seed seed) override {
    for (std::size_t i = 0; i < size.value / 4; ++i)
      device_[i] = random_word(i, seed);
  }

  bool holds_on_device(Bytes size, Seed seed) override {
    for (std::size_t i = 0; i < size.value / 4; ++i)
      if (device_[i] != random_word(i, seed))
        return false;
    return true;
  }

  bool moved_from_blank_pages = false;

 private:
  LinkFlaw flaw_;
  bool pending_ = false;
  std::vector<std::uint32_t> host_ = std::vector<std::uint32_t>(1024);
  std::vector<std::uint32_t> device_ = host_;
};

std::vector<Transfer> transfers_over(FlawedLink&& link) {
  auto transfers = measure_transfers(link, HostMemory::pageable, std::vector{KiB * 4});
  CHECK_FALSE(link.moved_from_blank_pages);
  return transfers;
}

}  // namespace

TEST_CASE("a transfer that loses its last word has no figure") {
  CHECK(transfers_over(FlawedLink{LinkFlaw::none}).size() == 2);
  CHECK_THROWS_WITH(transfers_over(FlawedLink{LinkFlaw::short_upload}), mentions("upload of 4 KiB"));
  CHECK_THROWS_WITH(transfers_over(FlawedLink{LinkFlaw::short_download}), mentions("download of 4 KiB"));
}

TEST_CASE("an upload that stays on the host until a kernel needs it is timed to its arrival") {
  CHECK(transfers_over(FlawedLink{LinkFlaw::deferred_upload}).front().time > deferred_delay / 2);
}

}  // namespace clsweep
