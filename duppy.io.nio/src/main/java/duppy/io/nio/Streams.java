package duppy.io.nio;

import duppy.io.nio.internal.stream.ReadBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** A connection as the JDK's streams. They keep no bytes of their own. */
final class Streams {
  private Streams() {}

  static final class Input extends InputStream {
    private final Connection connection;
    private final ReadBuffer readBuffer;

    Input(Connection connection, ReadBuffer readBuffer) {
      this.connection = connection;
      this.readBuffer = readBuffer;
    }

    @Override
    public int read() throws IOException {
      return readBuffer.readByte();
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      return readBuffer.read(ByteBuffer.wrap(target, offset, length));
    }

    @Override
    public int available() {
      return readBuffer.size();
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
