from setuptools import setup

setup(
    name="showtell_ros",
    version="0.3.0",
    license="MIT",
    packages=["showtell_ros"],
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/showtell_ros"]),
        ("share/showtell_ros", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["station = showtell_ros.node:main"]},
)
