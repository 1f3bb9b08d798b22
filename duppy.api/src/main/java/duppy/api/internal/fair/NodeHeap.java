package duppy.api.internal.fair;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A binary heap by a key, and then by age. Only {@link #setCapacity} takes memory. */
final class NodeHeap<T> {
  /** An item's place in one heap at most. */
  static final class Node<T> {
    private final T item;
    private @Nullable NodeHeap<T> heap;
    private int index;
    private long key;
    private long age;

    Node(T item) {
      this.item = item;
    }

    /** Takes it out of its heap, if it is in one. */
    void remove() {
      NodeHeap<T> own = heap;
      if (own != null) {
        heap = null;
        Node<T> last = own.at(--own.size);
        own.nodes[own.size] = null;
        if (index < own.size) {
          own.settle(last, index);
        }
      }
    }

    boolean precedes(Node<T> other) {
      return key < other.key || (key == other.key && age < other.age);
    }
  }

  @SuppressWarnings("unchecked") // It is empty.
  private @Nullable Node<T>[] nodes = (Node<T>[]) new Node<?>[0];

  private int size;
  private long added;

  void setCapacity(int capacity) {
    nodes = Arrays.copyOf(nodes, capacity);
  }

  /** Moves a node here, or to another key. */
  void add(Node<T> node, long key) {
    node.remove();
    node.heap = this;
    node.key = key;
    node.age = added++;
    settle(node, size++);
  }

  @Nullable T first() {
    return size == 0 ? null : at(0).item;
  }

  int size() {
    return size;
  }

  /** Returns the items in no order, but for this: a low index is near the front. */
  T get(int index) {
    return at(index).item;
  }

  private Node<T> at(int index) {
    return Objects.requireNonNull(nodes[index]);
  }

  private void settle(Node<T> node, int index) {
    for (; index > 0 && node.precedes(at((index - 1) / 2)); index = (index - 1) / 2) {
      put(at((index - 1) / 2), index);
    }
    for (int child = 2 * index + 1; child < size; child = 2 * index + 1) {
      child += child + 1 < size && at(child + 1).precedes(at(child)) ? 1 : 0;
      if (!at(child).precedes(node)) {
        break;
      }
      put(at(child), index);
      index = child;
    }
    put(node, index);
  }

  private void put(Node<T> node, int index) {
    nodes[index] = node;
    node.index = index;
  }
}
