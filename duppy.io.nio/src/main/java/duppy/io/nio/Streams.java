package duppy.io.nio;

import duppy.io.nio.internal.flow.Inbox;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** A connection as the JDK's streams. They keep no bytes of their own. */
final class Streams {
  private Streams() {}

  static final class Input extends InputStream {
    private final Connection connection;
    private final Inbox inbox;

    Input(Connection connection, Inbox inbox) {
      this.connection = connection;
      this.inbox = inbox;
    }

    @Override
    public int read() throws IOException {
      return inbox.readByte();
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      return inbox.read(ByteBuffer.wrap(target, offset, length));
    }

    @Override
    public int available() {
      return inbox.size();
    }

    @Override
    public void close() throws IOException {
      connection.close();
    }
  }

  static final class Output extends OutputStream {
    private final Connection connection;

    Output(Connection connection) {
      this.connection = connection;
    }

    @Override
    public void write(int value) throws IOException {
      connection.write(new byte[] {(byte) value});
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      connection.write(ByteBuffer.wrap(source, offset, length));
    }

    @Override
    public void close() throws IOException {
      connection.close();
    }
  }
}
