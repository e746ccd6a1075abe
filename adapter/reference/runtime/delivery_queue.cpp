#include "adapter/reference/runtime/delivery_queue.hpp"

#include <algorithm>

namespace conform::reference {

Json describe(const DrainSummary& summary) {
  return {{"undelivered_count", summary.undelivered_count},
          {"timeout_reached", summary.timeout_reached}};
}

DeliveryQueue::DeliveryQueue(Scheduler& scheduler, std::function<void(const Error&)> warn)
    : scheduler_(scheduler), warn_(std::move(warn)) {}

void DeliveryQueue::push(Event event, const Observers& audience) {
  Delivery delivery{.event = std::move(event), .audience = {}};
  for (const auto& observer : audience) {
    if (observer->accepts(delivery.event)) {
      observer->on_dispatch(delivery.event);
      delivery.audience.push_back(observer);
    }
  }
  if (delivery.audience.empty()) {
    return;
  }
  pending_.push_back(std::make_shared<const Delivery>(std::move(delivery)));
  if (!worker_) {
    worker_ = scheduler_.spawn(deliver());
  }
}

Task<> DeliveryQueue::deliver() {
  while (!pending_.empty()) {
    const auto delivery = pending_.front();
    for (const auto& observer : delivery->audience) {
      if (const ErrorPtr error = co_await caught(observer->receive(delivery->event))) {
        warn_(*error);
      }
    }
    pending_.pop_front();
    ++finished_;
    scheduler_.notify(progress_);
  }
  worker_.reset();
}

Task<DrainSummary> DeliveryQueue::wait_for(std::size_t mark, std::optional<Duration> timeout) {
  const Duration began = scheduler_.now();
  while (finished_ < mark) {
    const auto left = timeout ? std::optional(began + *timeout - scheduler_.now()) : std::nullopt;
    const bool progressed = co_await scheduler_.wait(progress_, left);
    if (!progressed && finished_ < mark) {
      const auto undelivered = std::count_if(
          pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(mark - finished_),
          [](const auto& delivery) { return !delivery->event.is_internal(); });
      co_return DrainSummary{.undelivered_count = static_cast<std::size_t>(undelivered),
                             .timeout_reached = true};
    }
  }
  co_return DrainSummary{};
}

void DeliveryQueue::abandon() {
  if (worker_) {
    scheduler_.cancel(*worker_);
    worker_.reset();
  }
  finished_ += pending_.size();
  pending_.clear();
  scheduler_.notify(progress_);
}

}  // namespace conform::reference
