<?xml version="1.0"?>
<package format="3">
  <name>showtell_ros</name>
  <version>0.3.0</version>
  <description>Sends a camera's topics to showtell, and publishes the objects that it sees.</description>
  <!-- The format demands an address, and the project has none. -->
  <maintainer email="nobody@example.invalid">The showtell project</maintainer>
  <license>MIT</license>

  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <!-- The node also runs without this one. -->
  <exec_depend>vision_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-websocket</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
