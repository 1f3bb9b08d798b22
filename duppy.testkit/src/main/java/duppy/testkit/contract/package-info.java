/** The JUnit suite for the authors of pools. */
package duppy.testkit.contract;
