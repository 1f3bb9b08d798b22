/**
 * TLS as a transport over another one. The handshake runs in steps off the worker, and records are
 * then handled by the reader and the writer. Of the internal packages it imports {@code
 * scheduling}, {@code socket} and {@code stream}.
 */
package duppy.io.nio.internal.tls;
