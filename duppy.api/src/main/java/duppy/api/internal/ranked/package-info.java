/**
 * Ordinary virtual threads that the scheduler runs by priority. Any thread wakes one, pinned or
 * not; workers, auxiliary threads and spare carriers mount it; the event thread lends ranks. It
 * imports {@code computation} and below.
 */
@NullMarked
package duppy.api.internal.ranked;

import org.jspecify.annotations.NullMarked;
