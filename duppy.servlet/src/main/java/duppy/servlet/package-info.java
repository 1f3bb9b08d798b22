/** Jakarta Servlet filters that let each request in through the gate of its priority. */
package duppy.servlet;
