/**
 * The system's sockets: looking names up, connecting, binding, accepting, and a socket as a
 * transport. It runs on its caller's thread, except for look-ups and the closes after a stop. Of
 * the internal packages it imports {@code scheduling}.
 */
package duppy.io.nio.internal.socket;
