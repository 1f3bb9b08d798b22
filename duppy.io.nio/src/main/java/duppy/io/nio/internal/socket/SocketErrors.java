package duppy.io.nio.internal.socket;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.PortUnreachableException;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Objects;

/** Adds the address, which the JDK leaves out, to a failure's message, and keeps its type. */
public final class SocketErrors {
  private SocketErrors() {}

  /** Returns a failure whose message starts with {@code context}, such as "Cannot listen on x". */
  public static IOException named(String context, IOException failure) {
    if (failure instanceof AsynchronousCloseException) {
      // Only a channel in blocking mode throws this, and its final subclass can have no message.
      return failure;
    }
    String reason =
        Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    String message = context + ": " + reason;
    IOException named =
        switch (failure) {
          case ClosedChannelException _ ->
              new NamedClosedChannelException(context + ": The socket is closed");
          case BindException _ -> new BindException(message);
          case ConnectException _ -> new ConnectException(message);
          case NoRouteToHostException _ -> new NoRouteToHostException(message);
          case PortUnreachableException _ -> new PortUnreachableException(message);
          case SocketException _ -> new SocketException(message);
          case ProtocolException _ -> new ProtocolException(message);
          case UnknownHostException _ -> new UnknownHostException(message);
          default -> new IOException(message);
        };
    named.initCause(failure);
    return named;
  }

  /** Returns a failure whose message starts with {@code context}. */
  public static RuntimeException named(String context, UnsupportedAddressTypeException failure) {
    RuntimeException named =
        new NamedAddressTypeException(context + ": This kind of address is not supported");
    named.initCause(failure);
    return named;
  }

  /** Returns a name as {@code host:port}, and any other address as the JDK prints it. */
  public static String describe(SocketAddress address) {
    return address instanceof InetSocketAddress name && name.isUnresolved()
        ? name.getHostString() + ":" + name.getPort()
        : address.toString();
  }

  // The JDK's two classes have no constructor that takes a message.

  private static final class NamedClosedChannelException extends ClosedChannelException {
    private static final long serialVersionUID = 1;
    private final String message;

    NamedClosedChannelException(String message) {
      this.message = message;
    }

    @Override
    public String getMessage() {
      return message;
    }
  }

  private static final class NamedAddressTypeException extends UnsupportedAddressTypeException {
    private static final long serialVersionUID = 1;
    private final String message;

    NamedAddressTypeException(String message) {
      this.message = message;
    }

    @Override
    public String getMessage() {
      return message;
    }
  }
}
