/** Virtual time and in-memory connections, for tests in any framework. */
package duppy.testkit;
