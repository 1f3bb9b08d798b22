/**
 * Permits and mutexes. Any thread acquires and releases; the event thread looks for cycles. It
 * imports {@code computation} and below.
 */
@NullMarked
package duppy.api.internal.sync;

import org.jspecify.annotations.NullMarked;
