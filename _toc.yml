format: jb-book
root: notebooks/start/introduction
parts:
  - caption: Foundations
    numbered: 1
    chapters:
      - file: notebooks/foundations/video-as-array
      - file: notebooks/foundations/optical-flow
      - file: notebooks/foundations/classifiers
      - file: notebooks/foundations/honest-evaluation
  - caption: Folk dances
    numbered: 1
    chapters:
      - file: notebooks/dance/dances
      - file: notebooks/dance/trajectories
      - file: notebooks/dance/descriptors
      - file: notebooks/dance/bag-of-words
      - file: notebooks/dance/streaklines
      - file: notebooks/dance/dynamic-systems
      - file: notebooks/dance/bag-of-systems
      - file: notebooks/dance/systems-of-words
  - caption: Gait from shadows
    numbered: 1
    chapters:
      - file: notebooks/gait/foreground
      - file: notebooks/gait/feet
      - file: notebooks/gait/tilt
      - file: notebooks/gait/energy-image
      - file: notebooks/gait/recognition
  - caption: Beyond the papers
    numbered: 1
    chapters:
      - file: notebooks/beyond/improved-trajectories
      - file: notebooks/beyond/rhythm
      - file: notebooks/beyond/rhythm-audio
      - file: notebooks/beyond/dancer
      - file: notebooks/beyond/xclip
      - file: notebooks/beyond/deskew
      - file: notebooks/beyond/shadows-any-way
      - file: notebooks/beyond/larger-study
      - file: notebooks/beyond/walker
      - file: notebooks/beyond/strangers
      - file: notebooks/beyond/edits
      - file: notebooks/beyond/timeline
  - caption: Results
    numbered: 1
    chapters:
      - file: notebooks/results/leaderboard
      - file: notebooks/results/dance
      - file: notebooks/results/gait
      - file: notebooks/results/this-build
  - caption: Your turn
    numbered: 1
    chapters:
      - file: notebooks/yours/videos
      - file: notebooks/yours/search
      - file: notebooks/yours/method
      - file: notebooks/yours/study
      - file: book/consent
  - caption: Set work
    chapters:
      - file: book/lecturers
      - file: notebooks/assignments/1-flow
      - file: notebooks/assignments/2-evaluation
      - file: notebooks/assignments/3-words
      - file: notebooks/assignments/4-time-warping
      - file: notebooks/assignments/5-background
      - file: notebooks/assignments/6-homography
      - file: notebooks/assignments/7-walkers
      - file: notebooks/assignments/8-project
  - caption: Manual
    chapters:
      - file: book/manual/install
      - file: book/manual/commands
      - file: book/manual/recordings
      - file: book/manual/benchmark
      - file: book/manual/generated-data
      - file: book/manual/files
  - caption: Reference
    chapters:
      - file: book/papers
      - file: book/glossary
      - file: notebooks/reference/settings
      - file: notebooks/reference/credits
      - file: book/studies
        sections:
          - glob: notebooks/studies/*
      - file: book/api/index
        sections:
          - file: book/api/front-door
          - file: book/api/video
          - file: book/api/dance
          - file: book/api/gait
          - file: book/api/methods
          - file: book/api/benchmark
      - file: book/bibliography
      - file: CHANGELOG
