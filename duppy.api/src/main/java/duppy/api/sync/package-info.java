/**
 * Ways for work to wait for other work, in order of rank and then of age.
 *
 * <p>A method that has to wait parks a computation or a ranked thread, blocks a thread outside the
 * scheduler or, but for a {@link duppy.api.sync.Scope}, a Threaded task. Whether or not it has to
 * wait, it throws {@link duppy.api.Cancelled} after a cancel, and {@link IllegalStateException} in
 * a Direct or Immediate task unless that is inside {@link duppy.api.Scheduler#blocking}. Threads
 * outside the scheduler are served last, unless they have a {@link duppy.api.sync.Gate}'s ticket. A
 * cancel, a stop, {@link duppy.api.sync.Scope#withTimeout} or an interrupt (but not of a
 * computation) ends a wait with {@link duppy.api.Cancelled}; nothing that was handed over at that
 * moment is lost.
 */
@NullMarked
package duppy.api.sync;

import org.jspecify.annotations.NullMarked;
