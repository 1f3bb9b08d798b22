/**
 * Compiles markers and searches bytes for them. Any thread may share a compiled marker, and a
 * search belongs to one reader. It imports only the JDK.
 */
package duppy.io.nio.internal.marker;
