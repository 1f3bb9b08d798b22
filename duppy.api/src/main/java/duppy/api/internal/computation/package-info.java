/**
 * Jobs that park. A body runs on its own virtual thread while a runner waits for it; any thread
 * resumes or cancels it. It imports {@code task} and below.
 */
package duppy.api.internal.computation;
