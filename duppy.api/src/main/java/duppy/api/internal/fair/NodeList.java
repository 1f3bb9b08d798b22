package duppy.api.internal.fair;

import org.jspecify.annotations.Nullable;

/**
 * A list in ascending order of a number. Items bring their own nodes, so no change takes memory.
 */
public final class NodeList<T> {
  /** An item's place in one list at most. */
  public static final class Node<T> {
    public final T item;
    private long order;
    private @Nullable NodeList<T> list;
    private @Nullable Node<T> before;
    private @Nullable Node<T> after;

    public Node(T item) {
      this.item = item;
    }

    public @Nullable Node<T> after() {
      return after;
    }

    @Nullable Node<T> before() {
      return before;
    }

    public long order() {
      return order;
    }

    public boolean isListed() {
      return list != null;
    }

    /** Takes it out of its list, if it is in one. */
    public void remove() {
      NodeList<T> own = list;
      if (own != null) {
        own.link(before, after);
        own.size--;
        list = null;
        before = after = null;
      }
    }
  }

  private @Nullable Node<T> head;
  private @Nullable Node<T> tail;
  private int size;

  /** Moves a node here, behind its equals. It searches from the end that is nearer in order. */
  public void add(Node<T> node, long order) {
    node.remove();
    Node<T> before = tail;
    if (head != null && tail != null && order - head.order < tail.order - order) {
      before = null;
      for (Node<T> each = head; each != null && each.order <= order; each = each.after) {
        before = each;
      }
    }
    while (before != null && before.order > order) {
      before = before.before;
    }
    node.order = order;
    node.list = this;
    link(node, before == null ? head : before.after);
    link(before, node);
    size++;
  }

  public void addLast(Node<T> node) {
    add(node, tail == null ? 0 : tail.order);
  }

  private void link(@Nullable Node<T> first, @Nullable Node<T> second) {
    if (first == null) {
      head = second;
    } else {
      first.after = second;
    }
    if (second == null) {
      tail = first;
    } else {
      second.before = first;
    }
  }

  public @Nullable Node<T> head() {
    return head;
  }

  @Nullable Node<T> tail() {
    return tail;
  }

  public @Nullable T first() {
    return head == null ? null : head.item;
  }

  public @Nullable T last() {
    return tail == null ? null : tail.item;
  }

  public int size() {
    return size;
  }
}
