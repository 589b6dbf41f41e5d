// A first-in, first-out queue that links items through a member of theirs, and does not own them.
#pragma once

#include <cstddef>

namespace mcring {

template <typename T, T* T::* Next>
class LinkedQueue {
 public:
  [[nodiscard]] bool empty() const { return head_ == nullptr; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* front() const { return head_; }
  [[nodiscard]] T* back() const { return empty() ? nullptr : tail_; }

  void push(T& item) {
    item.*Next = nullptr;
    (empty() ? head_ : tail_->*Next) = &item;
    tail_ = &item;
    ++size_;
  }

  void insert_after(T& member, T& item) {
    item.*Next = member.*Next;
    member.*Next = &item;
    if (tail_ == &member) tail_ = &item;
    ++size_;
  }

  T& pop() {
    T& item = *head_;
    head_ = item.*Next;
    --size_;
    return item;
  }

  // Moves all of `other` to the back.
  void splice(LinkedQueue& other) {
    if (other.empty()) return;
    (empty() ? head_ : tail_->*Next) = other.head_;
    tail_ = other.tail_;
    size_ += other.size_;
    other = {};
  }

 private:
  T* head_ = nullptr;
  T* tail_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace mcring
